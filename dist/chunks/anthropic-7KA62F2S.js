import{createRequire as __createRequire}from'node:module';const require=__createRequire(import.meta.url);
import{a,b,c,d,e}from"./chunk-O34NP4ST.js";import"./chunk-MW7FDMWT.js";import"./chunk-ICURD5YG.js";import"./chunk-53KUNUCS.js";import"./chunk-OW3C6SYV.js";import"./chunk-3OXDYIFK.js";import"./chunk-HFHZAMUV.js";export{e as anthropicModel,d as asFailure,a as bodyOf,c as clientOf,b as replyOf};
